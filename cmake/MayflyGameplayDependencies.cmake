# What mayfly::gameplay links, both in Mayfly's build and once it is installed.
find_package(box2d REQUIRED)
find_package(glm REQUIRED)
