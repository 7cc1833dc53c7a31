# What mayfly::sdl links, both in Mayfly's build and once it is installed.
find_package(SDL2 2.0.18 REQUIRED)
find_package(SDL2_image REQUIRED)
find_package(SDL2_ttf REQUIRED)
