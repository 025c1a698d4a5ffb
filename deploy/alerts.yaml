# Example Prometheus rules. They assume a scrape job named bidwright that sends a key.
groups:
  - name: bidwright
    rules:
      - alert: BidwrightDown
        expr: up{job="bidwright"} == 0
        for: 2m
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: BidwrightFailing
        expr: >
          sum by (service, route) (rate(bidwright_requests_total{status=~"5.."}[5m]))
          / sum by (service, route) (rate(bidwright_requests_total[5m])) > 0.01
        for: 5m
        annotations: {summary: "Over 1% of {{ $labels.route }} fails in {{ $labels.service }}."}
      - alert: BidwrightSlow
        expr: histogram_quantile(0.99, sum by (service, route, le) (rate(bidwright_request_seconds_bucket[5m]))) > 5
        for: 10m
        annotations: {summary: "One in a hundred calls to {{ $labels.route }} takes over 5 s."}
      - alert: BidwrightModelRefused
        expr: increase(bidwright_errors_total{source="models"}[5m]) > 0
        annotations: {summary: "{{ $labels.service }} cannot load a live version. Its log names the model."}
      - alert: BidwrightDatabaseAway
        expr: increase(bidwright_errors_total{source="refresh"}[2m]) > 0
        for: 3m
        annotations: {summary: "{{ $labels.service }} cannot read the database. It scores, but cannot record."}
      - alert: BidwrightTrainingCrashed
        # The second part is for a new trainer that has logged an error by the time it is first scraped.
        expr: >
          increase(bidwright_errors_total{source="trainer"}[15m]) > 0
          or (bidwright_errors_total{source="trainer"} > 0 unless bidwright_errors_total offset 15m)
        annotations: {summary: "A training failed, and not for its file. The trainer may need more memory."}
      - alert: BidwrightKeysRefused
        expr: sum(rate(bidwright_requests_total{status=~"401|403"}[5m])) > 1
        for: 10m
        annotations: {summary: "Calls are being refused: a stale key, or somebody guessing."}
