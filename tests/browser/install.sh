# Installs what the browser tests need, and puts their tools on the PATH. Source it at the repository's root.

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund
PATH=$PWD/tests/browser/node_modules/.bin:$PATH
