name: mediaconform
description: Judge a media-generation engine against the spec, or audit any client, and publish the reports.
branding: {icon: check-circle, color: green}

inputs:
  adapter:
    description: The command of a port's adapter, one a line. By default, the ports of the config file.
  config:
    description: The config file. By default the nearest mediaconform.toml.
  cases:
    description: Case files or folders, one a line. By default, the bundled cases.
  baseline:
    description: The file of known failures.
  require:
    description: Capabilities that each port must declare, apart by spaces, commas or lines.
  strict:
    description: "`true` to fail on a broken should too, which is otherwise a warning. By default, as the config file says."
  exclude:
    description: Globs of the cases to leave out, one a line.
  audit:
    description: A command to audit in place of a run, or `true` for each [[audit]] of the config file.
  provider:
    description: With `audit`, the provider to disturb. By default, those that the command uses.
  shard:
    description: The share of the cases to run, as N/TOTAL.
  merge:
    description: A folder of JSON reports. With it, the action merges them and judges the whole, and runs no case.
  working-directory:
    description: The folder to run in. The paths of the other inputs are relative to it.
    default: .
  artifact:
    description: The name of the artifact with the reports. By default mediaconform-JOB-INDEX. `none` uploads nothing.
  python-version:
    description: The Python for the harness alone. The job's own PATH is left as it is.
    default: "3.11"

outputs:
  reports:
    description: The folder with report.json, junit.xml, summary.md and report.html.
    value: ${{ steps.judge.outputs.reports }}

# Inputs reach the scripts through env only, so that no value can become code.
# In a container job, Python is not where it was built for, and must be told where its library is.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install mediaconform
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -V &>/dev/null || export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${PYTHON%/bin/*}/lib"
        "$PYTHON" -m venv "$RUNNER_TEMP/mediaconform"
        "$RUNNER_TEMP/mediaconform/bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Install what an audit's box needs
      if: inputs.audit != '' && inputs.audit != 'false'
      shell: bash
      run: |
        as_root() { if [[ $EUID == 0 ]]; then "$@"; else sudo -n "$@"; fi; }
        if ! command -v bwrap >/dev/null || ! command -v faketime >/dev/null; then
          as_root apt-get update -qq
          as_root apt-get install -y -qq bubblewrap faketime
        fi
        # Only on a machine that GitHub throws away after the job. On your own runner, that is your choice.
        if [[ $RUNNER_ENVIRONMENT == github-hosted && $EUID != 0 ]]; then
          as_root sysctl -qew kernel.apparmor_restrict_unprivileged_userns=0
        fi

    - id: judge
      name: Judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CASES: ${{ inputs.cases }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
      run: |
        "$PYTHON" -V &>/dev/null || export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${PYTHON%/bin/*}/lib"
        reports=$(mktemp -d "$RUNNER_TEMP/mediaconform-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        args=(--json "$reports/report.json" --junit "$reports/junit.xml")
        args+=(--markdown "$reports/summary.md" --html "$reports/report.html")
        each_line() {
          while read -r line; do
            if [[ -n $line ]]; then args+=("$1=$line"); fi
          done <<< "${2//$'\r'/}"
        }
        each_line --require "${INPUT_REQUIRE//[ ,]/$'\n'}"
        each_line --adapter "$INPUT_ADAPTER"
        each_line --config "$INPUT_CONFIG"
        each_line --cases "$INPUT_CASES"
        each_line --exclude "$INPUT_EXCLUDE"
        each_line --baseline "$INPUT_BASELINE"
        each_line --shard "$INPUT_SHARD"
        each_line --provider "$INPUT_PROVIDER"
        case $INPUT_STRICT in
          true) args+=(--strict) ;;
          false) args+=(--no-strict) ;;
          "") ;;
          *) echo "::error::The input strict is neither true nor false."; exit 2 ;;
        esac

        if [[ -n $INPUT_MERGE ]]; then
          args=(report "${args[@]}" -- "$INPUT_MERGE")
        elif [[ $INPUT_AUDIT == true ]]; then
          args=(audit "${args[@]}")
        elif [[ -n $INPUT_AUDIT && $INPUT_AUDIT != false ]]; then
          # Split into words as the config file's commands are, so that both have the same name in a baseline.
          split='import shlex, sys; print(*shlex.split(sys.argv[1]), sep="\0", end="\0")'
          mapfile -d '' words < <("$PYTHON" -c "$split" "$INPUT_AUDIT")
          # With no words, the config file's audits would be run in its place.
          if [[ -z ${words[0]:-} ]]; then echo "::error::The input audit is not a command. Check its quotes."; exit 2; fi
          args=(audit "${args[@]}" -- "${words[@]}")
        else
          # Without a port, the reference would be judged in its place, and would always pass.
          args=(run --need-port "${args[@]}")
        fi
        status=0
        "$RUNNER_TEMP/mediaconform/bin/mediaconform" "${args[@]}" || status=$?
        if [[ -f $reports/summary.md ]]; then cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"

    - name: Upload the reports
      if: always() && steps.judge.outputs.reports != '' && inputs.artifact != 'none'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact || format('mediaconform-{0}-{1}', github.job, strategy.job-index) }}
        path: ${{ steps.judge.outputs.reports }}
        if-no-files-found: ignore
