# Scrapes a daemon that was started with --metrics 9464. The rules expect the job's name.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: sf
    static_configs:
      - targets: ["127.0.0.1:9464"]
