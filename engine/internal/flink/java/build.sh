#!/bin/sh
# Compiles the Java sources into the folder that it is given, against the jars
# that test/setup.sh installs. The committed classes come from JDK 17.
set -eu
here=$(dirname "$0")
rm -rf "$1/runnel"
javac -J-XX:TieredStopAtLevel=1 --release 11 -encoding UTF-8 -g:source,lines -proc:none -Xlint:all,-path,-classfile,-options -Werror \
	-cp "$here/../../../../.tools/flink/lib/*" -d "$1" "$here"/runnel/*.java
