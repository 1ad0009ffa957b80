# Every setting.
version: 1
name: ferry
title: "The Last Ferry"
description: >-
  Two lines,
  folded.
story: ferry
exclude: [drafts, "**/old-[a-z]*.quest"]
allow:
  - no-dice
  - dead-option in *.quest
effort: 2
sources:
  - {file: more.csv, kind: tool}
