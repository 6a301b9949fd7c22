# A model without a signal, for --signal CHANNEL=H and --signal-table.
version: 1
channels:
  - name: SR
    data: yields.csv:data
    covariance: covariance.csv
backgrounds:
  - name: total
    histogram: yields.csv:background
    weighted: true
