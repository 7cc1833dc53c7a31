#include "schema_text.h"

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <filesystem>
#include <stdexcept>

namespace mayfly::test {

namespace protobuf = google::protobuf;

std::string descriptors_of(std::string_view declarations) {
  const std::string text =
      R"(syntax = "proto3"; package game; import "mayfly/options.proto"; import "mayfly/standard.proto";)" +
      std::string(declarations);
  protobuf::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  protobuf::io::Tokenizer tokenizer(&input, nullptr);
  protobuf::FileDescriptorProto parsed;
  if (!protobuf::compiler::Parser().Parse(&tokenizer, &parsed)) throw std::invalid_argument("cannot parse " + text);
  parsed.set_name("game.proto");

  protobuf::compiler::DiskSourceTree disk;
  // On Windows, Protobuf needs a drive in each path.
  for (const char* folder : {MAYFLY_PROTO_DIR, PROTOBUF_PROTO_DIR})
    disk.MapPath("", std::filesystem::absolute(folder).generic_string());
  protobuf::compiler::SourceTreeDescriptorDatabase imports(&disk);
  protobuf::SimpleDescriptorDatabase own;
  own.Add(parsed);
  protobuf::MergedDescriptorDatabase database(&own, &imports);
  const protobuf::DescriptorPool pool(&database);

  protobuf::FileDescriptorSet set;
  for (const char* name : {"mayfly/standard.proto", "game.proto"}) {
    const protobuf::FileDescriptor* file = pool.FindFileByName(name);
    if (file == nullptr) throw std::invalid_argument("cannot link " + text);
    file->CopyTo(set.add_file());
  }
  return set.SerializeAsString();
}

std::shared_ptr<const detail::SchemaModel> model_of(std::string_view declarations) {
  return std::make_shared<const detail::SchemaModel>(descriptors_of(declarations));
}

}  // namespace mayfly::test
