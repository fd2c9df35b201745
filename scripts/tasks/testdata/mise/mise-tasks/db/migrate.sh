#!/bin/sh
#MISE description="Migrates"
./show "$@"
