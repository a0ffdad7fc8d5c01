# Writes OUTPUT, a C file that lists the operations defined under ROOT, in order of name.
file(GLOB_RECURSE sources ${ROOT}/*.c)
foreach(source ${sources})
  file(STRINGS ${source} lines REGEX "^const vx_op vx_op_[a-z0-9_]+ =")
  foreach(line ${lines})
    string(REGEX REPLACE "^const vx_op vx_op_([a-z0-9_]+) =.*" "\\1" name "${line}")
    list(APPEND names ${name})
  endforeach()
endforeach()
list(SORT names)

foreach(name ${names})
  string(APPEND externs "extern const vx_op vx_op_${name};\n")
  string(APPEND ops "&vx_op_${name}, ")
  string(APPEND strings "\"${name}\", ")
endforeach()
file(WRITE ${OUTPUT} "#include \"graph/op.h\"\n\n${externs}\n"
                     "const vx_op *const vx_ops[] = {${ops}NULL};\n"
                     "const char *const vx_op_names[] = {${strings}NULL};\n")
