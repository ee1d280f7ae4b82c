# shellcheck shell=bash
# Sourced by the other scripts. Finds or installs their tools, and changes to the project's root.
# Whatever is installed goes to one cache folder, apart from rustup's target and a system browser.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
TOOLS="${PCAPLAB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/pcaplab}"
export PATH="$TOOLS/toolchain/bin:$TOOLS/bin:$PATH:$TOOLS/nodejs/bin:$TOOLS/shellcheck/bin:$TOOLS/geckodriver/bin"

has() { command -v "$1" >/dev/null; }

# Installs conda-forge packages into a folder of the cache. Fails if there is no installer.
from_conda() {
  local folder=$1 installer
  shift
  for installer in micromamba mamba conda; do
    if has "$installer"; then
      "$installer" create --yes --quiet --prefix "$TOOLS/$folder" --channel conda-forge "$@"
      hash -r
      return
    fi
  done
  return 1
}

# Installs Debian packages. Fails unless this is root on a system that has them.
from_apt() {
  has apt-get && [[ $EUID == 0 ]] && apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

has_wasm_target() {
  [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null) ]]
}

need_build_tools() {
  if ! { has_wasm_target && has trunk && has wasm-opt; }; then
    echo "Installing the WebAssembly tools in $TOOLS" >&2
    if ! from_conda toolchain rust=1.96 rust-std-wasm32-unknown-unknown=1.96 trunk=0.21 binaryen; then
      has_wasm_target || rustup target add wasm32-unknown-unknown
      has trunk || cargo install trunk --version '^0.21' --locked --root "$TOOLS"
      has wasm-opt || cargo install wasm-opt --locked --root "$TOOLS"
    fi
  fi
  # The generator must be of exactly the library's version.
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
    cargo install wasm-bindgen-cli --version "$version" --locked --debug --bin wasm-bindgen --root "$TOOLS"
  fi
}

need_node_modules() {
  has npm || from_conda nodejs nodejs || {
    echo "The example deck and the browser tests need Node.js 20 or later." >&2
    return 1
  }
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci
}

# The tests use $CHROMIUM, or a browser on the PATH, or else Playwright's own.
need_browser() {
  [[ -n ${CHROMIUM:-} ]] || has chromium || has google-chrome ||
    { from_apt chromium fonts-liberation && has chromium; } || npx playwright install chromium
}

# Tests that need one of these are skipped where it cannot be had.
want_other_programs() {
  has tshark || from_apt tshark || true
  has pandoc || from_apt pandoc || true
  has firefox-esr || has firefox || from_apt firefox-esr || true
  has geckodriver || from_conda geckodriver geckodriver || true
  { has WebKitWebDriver && has xvfb-run; } || from_apt webkit2gtk-driver xvfb xauth || true
}

need_linters() {
  has shellcheck || from_conda shellcheck shellcheck || from_apt shellcheck
  need_python
}

need_python() {
  [[ -x $TOOLS/python/bin/pip ]] || python3 -m venv "$TOOLS/python"
  "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
  export PATH="$TOOLS/python/bin:$PATH"
}

# netml holds scikit-learn back, so it lives apart.
need_capture_peers() {
  export CAPTURE_PYTHON="$TOOLS/peers/bin/python"
  if ! "$CAPTURE_PYTHON" -c "import netml, nfstream" 2>/dev/null; then
    python3 -m venv "$TOOLS/peers"
    "$CAPTURE_PYTHON" -m pip install --quiet netml nfstream
  fi
}
