# For `promtool test rules`. A value is one minute's scrape, `_` is none, and `0+60x9` rises by 60 nine times.
rule_files: [../../deploy/alerts.yaml]
tests:
  - name: a healthy deployment, with one old error and a few refusals, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="bidwright",instance="a"}', values: 1x30 0 1x9}
      - {series: 'bidwright_requests_total{service="s",route="r",status="200"}', values: 0+6000x40}
      - {series: 'bidwright_requests_total{service="s",route="r",status="503"}', values: 0+6x40}
      - {series: 'bidwright_requests_total{service="s",route="r",status="401"}', values: 0+6x40}
      - {series: 'bidwright_request_seconds_bucket{service="s",route="r",le="5"}', values: 0+600x40}
      - {series: 'bidwright_request_seconds_bucket{service="s",route="r",le="+Inf"}', values: 0+600x40}
      - {series: 'bidwright_errors_total{service="s",source="models"}', values: 0x40}
      - {series: 'bidwright_errors_total{service="s",source="refresh"}', values: 0x29 14x10}
      - {series: 'bidwright_errors_total{service="s",source="trainer"}', values: 1x40}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[20m])', eval_time: 40m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="bidwright",instance="a"}', values: 0x20}
      - {series: 'bidwright_requests_total{service="s",route="r",status="503"}', values: 0+60x20}
      - {series: 'bidwright_requests_total{service="s",route="r",status="401"}', values: 0+600x20}
      - {series: 'bidwright_request_seconds_bucket{service="s",route="r",le="5"}', values: 0+50x20}
      - {series: 'bidwright_request_seconds_bucket{service="s",route="r",le="15"}', values: 0+60x20}
      - {series: 'bidwright_request_seconds_bucket{service="s",route="r",le="+Inf"}', values: 0+60x20}
      - {series: 'bidwright_errors_total{service="s",source="models"}', values: 0+6x20}
      - {series: 'bidwright_errors_total{service="s",source="refresh"}', values: 0+60x20}
      - {series: 'bidwright_errors_total{instance="first-crash",source="trainer"}', values: 0x17 1x2}
      - {series: 'bidwright_errors_total{instance="crash-before-any-scrape",source="trainer"}', values: _x17 1x3}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BidwrightDown"}', value: 1}
          - {labels: '{alertname="BidwrightFailing"}', value: 1}
          - {labels: '{alertname="BidwrightSlow"}', value: 1}
          - {labels: '{alertname="BidwrightModelRefused"}', value: 1}
          - {labels: '{alertname="BidwrightDatabaseAway"}', value: 1}
          - {labels: '{alertname="BidwrightTrainingCrashed"}', value: 2}
          - {labels: '{alertname="BidwrightKeysRefused"}', value: 1}
