# cmake -B build -DCMAKE_PREFIX_PATH="$(python -c 'import cfuzzy; print(cfuzzy.get_library_dir())')/.."
# cmake --build build && build/threads
cmake_minimum_required(VERSION 3.15)
project(threads CXX)

find_package(cfuzzy 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(threads threads.cpp)
target_compile_features(threads PRIVATE cxx_std_11)
target_link_libraries(threads PRIVATE cfuzzy::cfuzzy Threads::Threads)
