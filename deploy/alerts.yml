# Prometheus alert rules. `promtool test rules alerts_test.yml` tests them.
groups:
  - name: sf
    rules:
      - alert: SfDown
        expr: up{job="sf"} == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "The daemon is not answering, so no stop can fire. Run `sf status`."
      - alert: SfHalted
        expr: sf_halted{mode="live"} == 1
        labels: { severity: page }
        annotations:
          summary: "Trading is halted. See `sf risk`."
      - alert: SfStoreFailing
        expr: sf_store_failing == 1
        labels: { severity: page }
        annotations:
          summary: "The store cannot be written, so no new risk is taken. Run `sf doctor`."
      - alert: SfFeedDown
        expr: sf_feed_up == 0 and sf_feed_markets > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "The {{ $labels.venue }} feed is down, so no stop can fire there."
      - alert: SfAccountNotReady
        expr: sf_account_ready == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "The {{ $labels.venue }} account cannot take orders. Run `sf doctor --deep`."
      - alert: SfOrderUnknown
        expr: sf_working_orders{mode="live",status="unknown"} > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "An order's outcome is still unknown. See `sf orders`."
      - alert: SfIntentsUnwatched
        expr: sf_intents > 0 and ignoring (service) sf_service_up{service="runtime"} == 0
        for: 2m
        labels: { severity: warn }
        annotations:
          summary: "There are intents, and the runtime is off. Run `sf runtime start --daemon`."
      - alert: SfQuoteStopped
        expr: sf_quotes{mode="live",status="stopped"} > 0
        labels: { severity: warn }
        annotations:
          summary: "A quote has stopped itself. See `sf quote list`."
      - alert: SfBookUnusable
        expr: sum without (state) (sf_books{state=~"stale|crossed|waiting"}) > 0
        for: 2m
        labels: { severity: warn }
        annotations:
          summary: "A book cannot be traded on. See `sf dashboard`."
      - alert: SfFeedGaps
        expr: increase(sf_feed_gaps_total[5m]) > 10
        labels: { severity: warn }
        annotations:
          summary: "The {{ $labels.venue }} feed keeps missing frames."
      - alert: SfOrdersRejected
        expr: increase(sf_orders_ended_total{mode="live",outcome="rejected"}[5m]) > 20
        labels: { severity: warn }
        annotations:
          summary: "{{ $labels.venue }} keeps rejecting orders. See the log."
      - alert: SfDailyLossNearLimit
        expr: -sf_day_pnl_dollars{mode="live"} > ignoring (mode, limit) 0.8 * sf_limit_dollars{limit="maxDailyLossUsd"}
        labels: { severity: warn }
        annotations:
          summary: "The day's loss is over 80% of maxDailyLossUsd."
      - alert: SfExposureNearLimit
        expr: sf_exposure_dollars{mode="live"} > ignoring (mode, limit) 0.9 * sf_limit_dollars{limit="maxExposureUsd"}
        for: 2m
        labels: { severity: warn }
        annotations:
          summary: "Exposure is over 90% of maxExposureUsd."
      - alert: SfSlowTicks
        expr: histogram_quantile(0.99, rate(sf_tick_to_edge_seconds_bucket[5m])) > 0.005
        for: 2m
        labels: { severity: warn }
        annotations:
          summary: "One tick in a hundred takes over 5 ms. Is the machine overloaded?"
