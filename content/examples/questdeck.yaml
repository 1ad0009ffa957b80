name: examples
title: The Dead Letter
description: An original story and card list, set on a coast where the sea keeps a village.
story: dead-letter
exclude: [rock-pools, tin-hill, wreck-sale]  # projects of their own
