bike_share:
  target: local
  outputs:
    local:
      type: duckdb
      path: bike_share.duckdb
