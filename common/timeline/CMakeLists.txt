mayfly_add_module(timeline
  SOURCES blend.cpp blend_math.cpp row_blender.cpp track.cpp
  PUBLIC schema
  PRIVATE standard)
