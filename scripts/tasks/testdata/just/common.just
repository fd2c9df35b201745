# From another file
imported:
  echo imported
