version: "2"

run:
  build-tags: [interop]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      # Imports point one way: market <- book <- edge <- intents, quoteengine <- engine <- internal.
      rules:
        market:
          files: ["**/market/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/shopspring/decimal]
        book:
          files: ["**/book/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/google/btree, github.com/sf-engine/sf/market]
        edge:
          files: ["**/edge/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/sf-engine/sf/market, github.com/sf-engine/sf/book]
        strategies:
          files: ["**/intents/*.go", "**/quoteengine/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/google/btree, github.com/sf-engine/sf/market, github.com/sf-engine/sf/book, github.com/sf-engine/sf/edge]
        core:
          files: ["**/engine/*.go", "!$test"]
          deny:
            - { pkg: github.com/sf-engine/sf/internal, desc: the core is a library }
            - { pkg: github.com/sf-engine/sf/feeds, desc: the core knows no venue }
            - { pkg: os, desc: the core has no I/O }
            - { pkg: net, desc: the core has no I/O }
            - { pkg: sync, desc: the core has no goroutines }
            - { pkg: math/rand, desc: the core is deterministic }
        libraries:
          files: ["**/feeds/*.go", "**/feeds/**/*.go", "**/signer/*.go", "!$test"]
          deny:
            - { pkg: github.com/sf-engine/sf/internal, desc: top-level packages are a library }
        simulator:
          files: ["**/internal/sim/*.go", "**/internal/sim/**/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/sf-engine/sf/internal/sim]
          deny:
            - { pkg: github.com/sf-engine/sf, desc: "the simulator shares no code with what it checks" }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
