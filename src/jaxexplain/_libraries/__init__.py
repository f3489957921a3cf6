"""What each library changes about a fix. Libraries are recognised by type, and never imported."""
