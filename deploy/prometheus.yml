global:
  scrape_interval: 5s

scrape_configs:
  - job_name: fleet
    authorization:
      credentials_file: /secrets/admin/admin.token
    static_configs:
      - targets: ["host1:9090", "host2:9090", "host3:9090"]
