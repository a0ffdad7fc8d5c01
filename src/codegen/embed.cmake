# Writes OUTPUT, a C file that holds each .cl file under ROOT by its relative path.
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*.cl)
set(code "#include \"codegen/files.h\"\n\nconst vx_kernel_file vx_kernel_files[] = {\n")
foreach(name ${files})
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND code "{\"${name}\", (const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}{0},\n};\n")
