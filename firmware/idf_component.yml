version: "0.2.0"
description: Serves commands from a Detent host, and never runs a keyed command twice.
license: Apache-2.0
files:
  exclude:
    - "examples/**/*"
    - "target/**/*"
    - "tests/**/*"
    - "zephyr/**/*"
