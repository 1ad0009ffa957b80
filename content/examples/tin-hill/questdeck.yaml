title: Tin Hill
description: A small deck-building game. The game and its cards are invented.
