name: bike_share
profile: bike_share

flags:
  send_anonymous_usage_stats: false

models:
  bike_share:
    +materialized: table
    staging:
      +materialized: view
