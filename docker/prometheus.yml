global:
  scrape_interval: 15s

scrape_configs:
  - job_name: tailwalk
    authorization:
      credentials_file: /run/secrets/metrics_key
    static_configs:
      - targets: ["replica1:7420", "replica2:7420"]
