global:
  scrape_interval: 5s

scrape_configs:
  - job_name: arena
    authorization:
      credentials_file: /secrets/admin/token
    static_configs:
      - targets: ["server:9090"]
