#!/usr/bin/env bash
# usage: new.sh 801_my_idea     Makes a working sample, its lesson and its test cases.
source "${BASH_SOURCE%/*}/common.sh"

sample=$1
[[ $sample =~ ^([1-9][0-9][0-9])_([a-z][a-z0-9_]*)$ ]] ||
  die "NAME is '$sample'. Give three digits, then lower-case words: make new NAME=801_my_idea"
number=${BASH_REMATCH[1]} name=${BASH_REMATCH[2]}

cases=tests/samples/cases/$sample.json
for taken in Samples/"$number"_* Samples/[0-9][0-9][0-9]_"$name" "$cases"; do
  [[ ! -e $taken ]] || die "the number or the name of $sample is taken, by $taken"
done

title=${name//_/ }
from_template() {
  sed "s/NNN_sample_name/$sample/g; s/sample_name/$name/g; s/NNN/$number/g; s/Sample title/${title^}/g" \
    "Common/buildsystem/template/$1" >"$2"
  echo "wrote $2"
}
mkdir -p "Samples/$sample" "${cases%/*}"
from_template sample_name.cu "Samples/$sample/$name.cu"
from_template lesson.md "Samples/$sample/README.md"
from_template cases.json "$cases"
"${PYTHON:-python3}" Common/buildsystem/syllabus.py && echo "updated Samples/README.md"
echo "Try it: make run SAMPLE=$number. docs/contributing.md has the next steps."
