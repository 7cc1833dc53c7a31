// The files in data/wire are what an earlier build's server and client said to each other. Given one side's bytes,
// every later build must understand them, and answer with the other side's.

#include <openssl/hmac.h>

#include <filesystem>

#include "mayfly/wire.pb.h"
#include "support/framed.h"
#include "wire/ends.h"

namespace mayfly {
namespace {

using detail::MessageKind;

template <class Message>
std::optional<Message> parse_as(MessageKind kind, const Utterance& said) {
  const auto header = detail::MessageHeader::read(said.bytes);
  Message message;
  if (said.lane != "stream" || header.kind != kind || !message.ParseFromString(said.bytes.substr(header.size)))
    return {};
  return message;
}

/// Leaves out what is random, and the descriptors, which grow with standard.proto and differ between versions of
/// protoc.
Conversation comparable(Conversation conversation, const std::string& speaker) {
  std::erase_if(conversation, [&](const Utterance& said) { return said.speaker != speaker; });
  for (Utterance& said : conversation) {
    if (auto welcome = parse_as<wire::Welcome>(MessageKind::Welcome, said)) {
      welcome->clear_descriptors();
      welcome->set_session_id(std::string(welcome->session_id().size(), '?'));
      welcome->set_resume_key(std::string(welcome->resume_key().size(), '?'));
      said.bytes = framed(MessageKind::Welcome, welcome->SerializeAsString());
    }
  }
  return conversation;
}

/// Each server has another resume key, so the proof is made again, as wire.proto says.
Utterance proven_with(const std::string& key, Utterance said) {
  auto hello = parse_as<wire::Hello>(MessageKind::Hello, said);
  if (!hello || !hello->has_resume()) return said;
  const std::string digits = std::to_string(hello->resume().attempt());
  std::array<unsigned char, 32> proof{};
  HMAC(EVP_sha256(), key.data(), int(key.size()), reinterpret_cast<const unsigned char*>(digits.data()), digits.size(),
       proof.data(), nullptr);
  hello->mutable_resume()->set_proof(std::string(proof.begin(), proof.end()));
  said.bytes = framed(MessageKind::Hello, hello->SerializeAsString());
  return said;
}

class WireVersion3 : public ::testing::TestWithParam<Casting> {
 protected:
  static bool is_cut(int step) { return step == script::cut_step && !GetParam().is_worker(); }

  const std::string file = MAYFLY_TEST_DATA "/wire/version-3/" + GetParam().name + ".txt";
  const Conversation recorded = read_conversation(file);
};

TEST_P(WireVersion3, TheServerUnderstandsTheClientAndGivesTheSameBytes) {
  ServerEnd server(GetParam());
  Conversation spoken;
  std::string resume_key;
  for (int step = 0; step < script::steps; ++step) {
    for (const Utterance& said : recorded) {
      if (said.step == step && said.speaker == "client") server.hear(proven_with(resume_key, said));
    }
    for (const Utterance& said : server.play(step)) {
      if (const auto welcome = parse_as<wire::Welcome>(MessageKind::Welcome, said)) resume_key = welcome->resume_key();
      spoken.push_back(said);
    }
    if (is_cut(step)) server.cut();
  }
  EXPECT_THAT(comparable(spoken, "server"), ::testing::ElementsAreArray(comparable(recorded, "server")));
  EXPECT_THAT(server.notes, ElementsAre("ann connected", "Authoritative", "Authoritative", "LossImminent",
                                        "NotAuthoritative", "health 90", "damaged 10", "crate with 1 kinds and 3 wax",
                                        "heal Success 8", "Authoritative", "no partner of 1",
                                        "chest with 1 kinds and 3 wax", "NotAuthoritative", "2 Deleted", "ClientLeft"));
}

TEST_P(WireVersion3, TheClientUnderstandsTheServerAndGivesTheSameBytes) {
  ClientEnd client(GetParam());
  Conversation spoken;
  for (int step = 0; step < script::steps; ++step) {
    for (const Utterance& said : client.play(step)) spoken.push_back(said);
    for (const Utterance& said : recorded) {
      if (said.step == step && said.speaker == "server") client.hear(said);
    }
    if (is_cut(step)) client.cut();
  }
  EXPECT_THAT(spoken, ::testing::ElementsAreArray(comparable(recorded, "client")));
  EXPECT_THAT(client.notes,
              ElementsAre("ann connected", "x 1.5", "x 2", "x 2.5", "crate with 2 kinds and 2 wax", "x 3", "x 3.5",
                          "damaged 3", "x 4", "Authoritative", "damaged 10", "health 90", "pong 42", "heal NotFound 0",
                          "LossImminent", "NotAuthoritative", "3 OutOfView", "no partner of 1",
                          "exactly -0 0.1 -9223372036854775745", "2 Deleted", "1 Disconnected", "ClientLeft"));
}

// Run it with --gtest_also_run_disabled_tests to make the files of a version that has not been released.
TEST_P(WireVersion3, DISABLED_Record) {
  ServerEnd server(GetParam());
  ClientEnd client(GetParam());
  std::filesystem::create_directories(std::filesystem::path(file).parent_path());
  std::ofstream out(file);
  for (int step = 0; step < script::steps; ++step) {
    for (const Utterance& said : client.play(step)) {
      out << said << '\n';
      server.hear(said);
    }
    for (const Utterance& said : server.play(step)) {
      out << said << '\n';
      client.hear(said);
    }
    if (!is_cut(step)) continue;
    server.cut();
    client.cut();
  }
  EXPECT_TRUE(out);
}

INSTANTIATE_TEST_SUITE_P(, WireVersion3,
                         ::testing::Values(Casting{"player", "quic://127.0.0.1:7777"},
                                           Casting{"worker", "tcp://127.0.0.1:7777"}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace mayfly
