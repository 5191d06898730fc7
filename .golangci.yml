version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-same-issues: 0
