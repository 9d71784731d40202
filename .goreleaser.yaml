version: 2
project_name: sf

builds:
  - main: ./cmd/sf
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X github.com/sf-engine/sf/internal/cli.version={{ .Version }}
      - -X github.com/sf-engine/sf/internal/cli.commit={{ .FullCommit }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files: [README.md, LICENSE, CHANGELOG.md, docs, deploy]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
