title: &t Ferry
description: *t
exclude: drafts/
sources: [more.csv]
