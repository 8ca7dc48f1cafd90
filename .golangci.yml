version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      mode: restricted
    # The import rules of docs/architecture.md. Each rule denies all of our packages but those that it names:
    # exactly with a final $, and all below with a final /.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["${base-path}/jdwp/**", "${base-path}/capture/**", "${base-path}/internal/launch/**", "${base-path}/internal/source/**", "${base-path}/internal/suggest/**", "${base-path}/internal/printable/**", "${base-path}/internal/mcphttp/**", "${base-path}/internal/dist/**", "!$test"]
          deny: &ours
            - pkg: github.com/tandem-debug/tandem
              desc: see the import rules in docs/architecture.md
        hub:
          list-mode: lax
          files: ["${base-path}/internal/hub/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/launch$
          deny: *ours
        on-the-base:
          list-mode: lax
          files: ["${base-path}/internal/target/**", "${base-path}/internal/service/**", "${base-path}/internal/investigate/story/**", "${base-path}/internal/record/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        session:
          list-mode: lax
          files: ["${base-path}/internal/session/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/service$
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        evidence:
          list-mode: lax
          files: ["${base-path}/internal/investigate/evidence/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/investigate/story$
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        on-the-session:
          list-mode: lax
          files: ["${base-path}/dap/**", "${base-path}/internal/watch/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/session$
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        investigate:
          list-mode: lax
          files: ["${base-path}/internal/investigate/*.go", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/investigate/evidence$
            - github.com/tandem-debug/tandem/internal/investigate/story$
            - github.com/tandem-debug/tandem/internal/service$
            - github.com/tandem-debug/tandem/internal/session$
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        mcp:
          list-mode: lax
          files: ["${base-path}/mcp/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/investigate$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/session$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        jvm:
          list-mode: lax
          files: ["${base-path}/internal/jvm/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/jvm/
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
            - github.com/tandem-debug/tandem/jdwp$
          deny: *ours
        python:
          list-mode: lax
          files: ["${base-path}/internal/python/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/python/
            - github.com/tandem-debug/tandem/internal/record$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        js:
          list-mode: lax
          files: ["${base-path}/internal/js/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/capture$
            - github.com/tandem-debug/tandem/internal/js/
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/record$
            - github.com/tandem-debug/tandem/internal/source$
            - github.com/tandem-debug/tandem/internal/suggest$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        overview:
          list-mode: lax
          files: ["${base-path}/internal/overview/*.go", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/hub$
            - github.com/tandem-debug/tandem/internal/printable$
            - github.com/tandem-debug/tandem/internal/session$
            - github.com/tandem-debug/tandem/internal/target$
          deny: *ours
        setup:
          list-mode: lax
          files: ["${base-path}/internal/setup/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/suggest$
          deny: *ours
        doctor:
          list-mode: lax
          files: ["${base-path}/internal/doctor/*.go", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/hub$
            - github.com/tandem-debug/tandem/internal/printable$
          deny: *ours
        doctor-of-scripts:
          list-mode: lax
          files: ["${base-path}/internal/doctor/scripts/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/doctor$
            - github.com/tandem-debug/tandem/internal/python/pycmd$
          deny: *ours
        doctor-of-java:
          list-mode: lax
          files: ["${base-path}/internal/doctor/java/**", "!$test"]
          allow:
            - github.com/tandem-debug/tandem/internal/doctor$
            - github.com/tandem-debug/tandem/internal/jvm/jdk$
            - github.com/tandem-debug/tandem/internal/launch$
            - github.com/tandem-debug/tandem/jdwp$
          deny: *ours
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
