load_from:
  - python_module: pricing_assets.definitions
