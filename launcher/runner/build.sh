#!/bin/sh
# Usage: build.sh DIR
# Builds DIR/howdah-runner.jar for Java 8 and later, with any JDK and nothing else.
# Without a JDK it builds nothing: java actions and config-class need the jar,
# and the JVM tools need it for exit codes above 255.
set -eu
jdk=${JAVA_HOME:+$JAVA_HOME/bin/}
if ! command -v "${jdk}javac" >/dev/null || ! version=$("${jdk}javac" -version 2>&1); then
	echo "No JDK, so no howdah-runner.jar: java actions and config-class will not run, and Hive's exit codes will have eight bits." >&2
	exit 0
fi
case $version in
*"javac 1.8"*) release= ;;
*) release="--release 8" ;;
esac
mkdir -p "$1"
out=$(cd "$1" && pwd)
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
cd "$(dirname "$0")"
"${jdk}javac" $release -Xlint:-options -d "$classes" howdah/*.java org/apache/oozie/action/hadoop/*.java
"${jdk}jar" cfm "$out/howdah-runner.jar" manifest.txt -C "$classes" .
