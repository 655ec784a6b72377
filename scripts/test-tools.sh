#!/bin/sh
# Links the programs that only tests need into TOOLS/bin. Where one cannot be had, its tests say that they were skipped.
set -eu
tools=$1
mkdir -p "$tools/bin"

if command -v flock >/dev/null; then
  exec 9>"$tools/test-tools.lock"
  flock 9
fi

# from_conda PROGRAM PACKAGE: installs the package and prints the program's path.
from_conda() {
  for conda in micromamba mamba conda; do
    command -v "$conda" >/dev/null || continue
    echo "Installing $2 from conda-forge" >&2
    rm -rf "${tools:?}/$1"
    "$conda" create -y -q -p "$tools/$1" --override-channels -c conda-forge "$2" >/dev/null &&
      echo "$tools/$1/bin/$1" && return
  done
  return 1
}

# from_apt PROGRAM PACKAGE: unpacks the package and the libraries that this machine lacks, without root, and prints the
# path of a script that runs the program with them.
from_apt() (
  command -v apt-get >/dev/null || exit 1
  echo "Unpacking $2 from apt" >&2
  home=$tools/$1
  rm -rf "$home"
  mkdir -p "$home/apt/lists/partial" "$home/apt/archives/partial"
  apt() { apt-get -qq -o "Dir::State::lists=$home/apt/lists" -o "Dir::Cache=$home/apt" -o "APT::Sandbox::User=$(id -un)" "$@"; }
  apt update >/dev/null 2>&1 || true
  apt -o Debug::NoLocking=1 install -y --download-only --reinstall --no-install-recommends "$2" >&2 || exit 1
  for package in "$home"/apt/archives/*.deb; do dpkg-deb -x "$package" "$home/root" || exit 1; done
  rm -rf "$home/apt"
  # Chromium's file in bin is a script that only works when installed. The program itself is in lib.
  program=$(find "$home/root" -type f \( -path "*bin/$1" -o -path "*lib/$1/$1" \) | sort | tail -n 1)
  libraries=$(find "$home/root" -name 'lib*.so*' -exec dirname {} + | sort -u | paste -sd:)
  printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$libraries" "$program" >"$home/$1"
  chmod +x "$home/$1" && echo "$home/$1"
)

# provide PROGRAM INSTALLER PACKAGE: links a copy that is already installed, or else the one that the installer names.
provide() {
  [ -x "$tools/bin/$1" ] && return
  if found=$(command -v "$1" || "$2" "$1" "$3"); then
    ln -sf "$found" "$tools/bin/$1"
  else
    echo "Could not provide $1, so the tests that need it are skipped. Put it on PATH." >&2
  fi
}

provide vault from_conda vault=2.0.1
if [ "$(uname)" = Linux ]; then
  provide promtool from_apt prometheus
  provide dnsmasq from_apt dnsmasq-base
  provide kea-dhcp4 from_apt kea-dhcp4-server
  # For its DHCP client, and its `ip`.
  provide busybox from_apt busybox
  provide chromium from_apt chromium
  provide pgbouncer from_apt pgbouncer
fi
provide helm from_conda kubernetes-helm=4.2.0
provide docker-compose from_conda docker-compose=5.5.1

# For ./run test-deploy.
if [ "${2-}" = deploy ]; then
  provide kube-apiserver from_conda kubernetes-server=1.34.3
  provide kube-controller-manager from_conda kubernetes-server=1.34.3
  provide kubectl from_conda kubernetes-client=1.34.3
  provide etcd from_conda etcd=3.4.16
  [ "$(uname)" != Linux ] || provide bwrap from_apt bubblewrap
fi
