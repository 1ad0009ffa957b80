title: The Wreck Sale
description: A sealed-bid auction. The game and its cards are invented.
