#pragma once

namespace tailwalk::paths {

inline constexpr const char* describe = "/tailwalk.v1.GraphService/Describe";
inline constexpr const char* sample = "/tailwalk.v1.GraphService/Sample";
inline constexpr const char* stream_samples = "/tailwalk.v1.GraphService/StreamSamples";
inline constexpr const char* get_nodes = "/tailwalk.v1.GraphService/GetNodes";
inline constexpr const char* list_neighbors = "/tailwalk.v1.GraphService/ListNeighbors";

}  // namespace tailwalk::paths
