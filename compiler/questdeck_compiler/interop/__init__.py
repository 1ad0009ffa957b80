"""Cards and stories from other tools as `.quest` text, and stories written out for those tools."""
