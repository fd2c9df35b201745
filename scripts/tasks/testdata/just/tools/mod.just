# In a module
lint:
  echo lint
