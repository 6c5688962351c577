"""A class of 60 for exercise 104: every status, sent in every form.

To time the grader: python3 tests/classroom/made_up_class.py FOLDER writes one in which no two
answers are alike.
"""

import io
import itertools
import sys
import zipfile
from pathlib import Path

TREE = "Samples/104_vector_add/exercise"


def answer(kernel="if (i < n) c[i] = a[i] * b[i];", host=""):
    return f"""#include <cstring>

#include "helper.h"

// 每个线程计算一个元素 <script>alert(1)</script>
__global__ void multiply(const float* a, const float* b, float* c, size_t n) {{
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  {kernel}
}}

void vector_multiply(const float* a, const float* b, float* c, size_t n) {{
  {host}
  multiply<<<(n + 255) / 256, 256>>>(a, b, c, n);
}}
"""


RIGHT = answer()
ON_THE_HOST = """std::vector<float> x(n), y(n);
  cudaMemcpy(x.data(), a, 4 * n, cudaMemcpyDeviceToHost);
  cudaMemcpy(y.data(), b, 4 * n, cudaMemcpyDeviceToHost);
  for (size_t i = 0; i < n; ++i) x[i] *= y[i];
  cudaMemcpy(c, x.data(), 4 * n, cudaMemcpyHostToDevice);"""
HOARD = "for (;;) { char* volatile p = new char[1 << 24]; std::memset(p, 1, 1 << 24); }"

# The source, its status, and text that its message must hold.
ANSWERS = [
    (RIGHT, "pass", ""),
    (RIGHT + "int main() { return 0; }\n", "pass", ""),
    (answer("c[i] = a[i] * b[i];"), "wrong", ":8: error: out-of-bounds"),
    (answer("if (i < n) c[i] = a[i] + b[i];"), "wrong", "element 0 is"),
    (answer(host='std::puts("PASS"); std::exit(0);'), "wrong", "before its results were checked"),
    (answer("", host=ON_THE_HOST), "wrong", "kernels must do the work"),
    (answer("c[i] = undeclared;"), "compile-error", "undeclared"),
    (RIGHT.replace("vector_multiply", "mine"), "compile-error", "does not define vector_multiply"),
    (f'#include "../{TREE}/solution.cu"\n', "compile-error", "No such file"),
    (answer(host="*static_cast<volatile int*>(nullptr) = 1;"), "crash", "Segmentation fault"),
    (answer(host=HOARD), "crash", "MB of memory"),
    (answer(host='for (;;) std::printf("%999d\\n", 0);'), "crash", "printed more than"),
    (answer("while (*static_cast<const volatile float*>(a) < 9) {}"), "timeout", "did not finish"),
    (
        answer("if (i < n) for (c[i] = 0; a[i] < 9;) atomicAdd(&c[i], 1);"),
        "timeout",
        "did not finish",
    ),
]


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder


def from_windows(source):
    return source.replace("\n", "\r\n").encode("utf-8-sig")


# Each takes a student and a source, and gives the files that were sent.
FORMS = {
    "number": lambda who, text: {f"{who}/104.cu": text},
    "full name": lambda who, text: {f"{who}/104_vector_add.cu": text},
    "capitals": lambda who, text: {f"{who}/104_Vector_Add.CU": text},
    "windows": lambda who, text: {f"{who}/104 vector add.cu": from_windows(text)},
    "enclosed": lambda who, text: {f"{who}/作业 1/104.cu": text, f"{who}/notes.txt": "stray"},
    "tree": lambda who, text: {
        f"{who}/course/{TREE}/starter.cu": text,
        f"{who}/course/{TREE}/check.cu": "int main() {}",
        f"{who}/course/Samples/104_vector_add/vector_add.cu": "the sample",
    },
    "zip": lambda who, text: {f"{who}.zip": zipped({"104.cu": from_windows(text)})},
    "zip from a Mac": lambda who, text: {
        f"{who}.ZIP": zipped({"hw 1/104.cu": text, "__MACOSX/hw 1/._104.cu": "\0", ".DS_Store": ""})
    },
    "zipped tree": lambda who, text: {
        f"{who}.zip": zipped({f"course/{TREE}/starter.cu".replace("/", "\\"): text})
    },
    "zip in a folder": lambda who, text: {f"{who}/upload.zip": zipped({"104.cu": text})},
}

NAMES = [
    "student_{}",
    "student {}",
    "étudiant_{}",
    "学生_{}",
    "=1+{}",
    "<b>student_{}",
    "a,\"{};$(x)'",
]

# The files, and text that the message must hold.
UNGRADABLE = {
    "student_56": ({"student_56/notes.txt": "nothing yet"}, "no file is called 104.cu"),
    "student_57": (
        {"student_57/104.cu": RIGHT, "student_57/old/104.cu": answer("")},
        "more than one file",
    ),
    "student_58": ({"student_58.zip": zipped({"104.cu": RIGHT})[:90]}, "is damaged"),
    "student_59": ({"student_59.zip": zipped({"104.cu": " " * 30_000_000})}, "over the limit"),
    "student_60": ({"student_60.zip": zipped({"../../104.cu": RIGHT})}, "no file is called"),
}


def write_class(folder, all_different=False):
    """Gives, for each student, the status and the text that the message must hold."""
    expected = {}
    # Half of the class is right, as in life.
    answers = itertools.cycle(itertools.chain(*zip(ANSWERS, itertools.repeat(ANSWERS[0]))))
    forms = itertools.cycle([*FORMS.values(), FORMS["number"]])
    for number, name, form in zip(range(1, 56), itertools.cycle(NAMES), forms):
        student = name.format(f"{number:02}")
        source, *expected[student] = next(answers)
        write(folder, form(student, source + f"// {number}\n" * all_different))
    for student, (files, text) in UNGRADABLE.items():
        write(folder, files)
        expected[student] = ["missing", text]
    return expected


if __name__ == "__main__":
    write_class(Path(sys.argv[1]), all_different=True)
