mayfly_add_module(latency
  SOURCES interpolator.cpp predictor.cpp
  PUBLIC session timeline
  PRIVATE standard)
