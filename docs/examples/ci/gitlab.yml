# .gitlab-ci.yml
variables:
  SIL_CACHE_DIR: $CI_PROJECT_DIR/.sil-cache
  REPORTS: --junit out/junit.xml --gitlab out/quality.json --html out/report.html

default:
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: out/junit.xml
      codequality: out/quality.json

cpu:
  image: debian:12
  cache:
    key: sil-cpu
    paths: [.sil-cache]
  before_script:
    - apt-get update && apt-get install -y curl
    - curl -fsSL "$SILPIL_DEB_URL" -o /tmp/silpil.deb && apt-get install -y /tmp/silpil.deb
  script:
    - sil run --target cpu --coverage out/device.info $REPORTS

# These runners have silpil installed.
device:
  parallel:
    matrix:
      - { LABEL: gpu, COMMAND: sil bench --target gpu }
      - { LABEL: jetson, COMMAND: pil bench --board jetson }
  tags: [$LABEL]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: { POLICY: pull-push }
    - if: $CI_COMMIT_BRANCH
      variables: { POLICY: pull }
  cache:
    key: sil-$LABEL-v1
    paths: [.sil-cache, baseline.json]
    policy: $POLICY
  script:
    - if [ -f baseline.json ]; then set -- --baseline baseline.json; fi
    - $COMMAND "$@" --strict --json out/results.json $REPORTS
    - if [ ! -f baseline.json ]; then cp out/results.json baseline.json; fi
