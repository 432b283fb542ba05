# shellcheck shell=bash
# Running Windows programs under Wine, apart from the user's own.

# start_wine FOLDER: gives Wine a prefix, a home and a server of its own there, no display, and none of the parts that it
# would download. The folder goes when the script ends, with every process of that prefix.
start_wine() {
    wine_home=$1
    export HOME=$wine_home TMPDIR=$wine_home WINEPREFIX=$wine_home/prefix LC_ALL=C.UTF-8
    export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    export RESMGR_THROWAWAY_WINE=1 # tests may change its certificates and its proxy
    unset DISPLAY WAYLAND_DISPLAY WINEARCH "${!XDG_@}"
    trap 'wineserver --kill || true; wineserver --wait; rm -rf "$wine_home"' EXIT
    mkdir "$WINEPREFIX"
    wineserver --persistent
    timeout 600 wine wineboot --init >"$wine_home/wineboot.log" 2>&1 ||
        die "Wine did not start: $(cat "$wine_home/wineboot.log")"
    # On the drive of the checkout, whose paths then need no letter.
    quietly wine reg add 'HKCU\Environment' /f /v TMP /d "Z:${wine_home//\//\\}"
}
