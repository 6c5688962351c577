# Reads twins.txt, cudaTypedefs.h and the preprocessed headers, and writes:
#   - for each function with a twin in the other API, a call of that twin;
#   - for every other function, a weak definition that refuses it by name;
#   - the variants that --default-stream per-thread calls;
#   - the tables that generated.h declares.

part == "twins" && /^cu/ { twins[$1] = twins[$1] " " $2 }

part == "typedefs" && /typedef/ && match($0, /PFN_cu[A-Za-z0-9]+_v[0-9]+\)/) {
  split(substr($0, RSTART, RLENGTH - 1), words, "_")
  versions = versions "  {\"" words[2] "\", " substr(words[3], 2) "},\n"
}

part == "declarations" {
  gsub(/[ \t\n]+/, " ")
  if (/enum (__attribute__\(\([a-z_]*\)\) )?cudaError \{/) runtime_errors = enumerators($0, "cuda")
  if (/enum cudaError_enum \{/) driver_errors = enumerators($0, "CUDA_")
  if (!/inline|typedef/ && match($0, /(CUresult|cudaError_t) cu[A-Za-z0-9_]+ ?\([^{]*\) ?$/)) {
    declare(substr($0, RSTART))
  }
}

function enumerators(text, prefix,    table) {
  text = substr(text, index(text, "{"))
  while (match(text, prefix "[A-Za-z0-9_]+ = [0-9]+")) {
    split(substr(text, RSTART, RLENGTH), words, " ")
    table = table "  {\"" words[1] "\", " words[3] "},\n"
    text = substr(text, RSTART + RLENGTH)
  }
  return table
}

function declare(text,    head, list, name, base, count, items, i) {
  split(substr(text, 1, index(text, "(") - 1), head, " ")
  list = substr(text, index(text, "(") + 1)
  sub(/\) ?$/, "", list)
  gsub(/ ?=[^,]*/, "", list)
  name = base = head[2]
  if (sub(/_pt(sz|ds)$/, "", base)) per_thread[name] = base
  if (base in status) return
  order[++functions] = base
  status[base] = head[1]
  parameters[base] = list
  count = list ~ /^ ?(void)? ?$/ ? 0 : split(list, items, ",")
  arity[base] = count
  for (i = 1; i <= count; i++) {
    match(items[i], /[A-Za-z0-9_]+ ?$/)
    arguments[base] = arguments[base] (i > 1 ? ", " : "") substr(items[i], RSTART)
  }
}

function signature(name, like) { return status[like] " " name "(" parameters[like] ")" }

# The first twin that this toolkit declares with as many parameters.
function twin_of(name,    count, candidates, i) {
  count = name in twins ? split(twins[name], candidates, " ") : 0
  for (i = 1; i <= count; i++) {
    if (candidates[i] in status && arity[candidates[i]] == arity[name]) return candidates[i]
  }
  return ""
}

function define(name,    twin, caller, call) {
  twin = twin_of(name)
  caller = "\"" name "\", Api::" (status[name] == "CUresult" ? "Driver" : "Runtime")
  call = "refuse_function(" caller ")"
  if (twin != "") call = "forward(" caller ", " twin (arity[name] ? ", " : "") arguments[name] ")"
  print "[[gnu::weak]] " signature(name, name) " { return " status[name] "(" call "); }"
}

function define_table(name, rows) {
  if (rows == "") {
    print "generate.awk: the headers gave nothing for " name | "cat >&2"
    exit 1
  }
  print "const NamedNumber " name "Rows[] = {\n" rows "};"
  print "const std::span<const NamedNumber> " name "(" name "Rows);"
}

END {
  print "#include \"api/generated.h\""
  print "#pragma GCC diagnostic ignored \"-Wunused-parameter\""
  print "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\""
  print "using namespace cuemu::api;"
  print "extern \"C\" {"
  for (i = 1; i <= functions; i++) print "#undef " order[i] "\n" signature(order[i], order[i]) ";"
  for (i = 1; i <= functions; i++) define(order[i])
  for (name in per_thread) {
    base = per_thread[name]
    print signature(name, base) " { const PerThreadStream scope; return " base "(" arguments[base] "); }"
  }
  print "}\nnamespace cuemu::api {"
  define_table("kRuntimeErrors", runtime_errors)
  define_table("kDriverErrors", driver_errors)
  define_table("kDriverFunctions", versions)
  print "}"
}
