version: 1
paths: [dumps]
exclude: [dumps/skipped]
contracts:
  "o*.tir": contracts/shared.yaml
require_contract: true
baseline: baseline.json
options: {timeout: 120, format: json}
