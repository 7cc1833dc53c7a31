#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <spdlog/fmt/bin_to_hex.h>

#include "net/keys.h"
#include "net/openssl.h"
#include "sessions/token_checker.h"
#include "support/keys.h"
#include "support/misuse.h"
#include "support/raw_client.h"
#include "support/seeds.h"
#include "support/story.h"
#include "support/system.h"

namespace mayfly {
namespace {

using detail::to_base64url;
using detail::TokenKey;

class Tokens : public ::testing::Test {
 protected:
  static constexpr const char* good_claims = R"({"sub":"ann","aud":"game","exp":2000})";

  std::string sign(const std::string& claims, const std::string& header = R"({"alg":"HS256"})") const {
    const std::string text = to_base64url(header) + "." + to_base64url(claims);
    return text + "." + TokenKey::read_for_signing(keys.secret)->sign(text);
  }

  /// The bearer's name, or why it is refused.
  std::string verdict(const std::string& token, Duration now = 1000s) const {
    const Result<Identity> identity =
        detail::TokenChecker::make(policy).value().check(token, std::chrono::system_clock::time_point(now));
    return identity ? identity->name : identity.error().message;
  }

  /// A certificate's key is on the curve that ES256 uses.
  std::string public_pem() const { return public_pem_of(keys); }
  static std::string public_pem_of(const Keys& owner) {
    const detail::openssl::Bio text(BIO_new(BIO_s_mem()));
    PEM_write_bio_PUBKEY(text.get(), detail::openssl::private_key_in(*detail::read_key(owner.tls.key)).get());
    char* bytes = nullptr;
    const auto size = static_cast<std::size_t>(BIO_get_mem_data(text.get(), &bytes));
    return {bytes, size};
  }

  std::string problem_with(const std::string& key) const {
    const auto checker = detail::TokenChecker::make({{{keys.file("key", key)}}, "game"});
    return checker ? "" : checker.error().message;
  }

  Keys keys;
  TokenPolicy policy = keys.policy();
};

TEST_F(Tokens, OneIsValidFromItsStartToItsExpiryWithTheLeeway) {
  const std::string token = sign(R"({"sub":"ann","aud":"game","nbf":1000,"exp":2000.5})");
  EXPECT_EQ(verdict(token, 969s), "the token is not valid yet");
  EXPECT_EQ(verdict(token, 970s), "ann");
  EXPECT_EQ(verdict(token, 2030s), "ann");
  EXPECT_EQ(verdict(token, 2031s), "the token has expired");
}

TEST_F(Tokens, TimesInMillisecondsAreRefused) {
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game","exp":1767225600000})")), HasSubstr("exp in milliseconds"));
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game","exp":2000,"nbf":1.7e12})")), HasSubstr("nbf in milliseconds"));
  EXPECT_EQ(verdict(sign(R"({"sub":"ann","aud":"game","exp":253402300799})")), "ann");
}

TEST_F(Tokens, EveryPemInAKeyFileCounts) {
  const Keys next;
  policy.keys = {{keys.file("both.pem", "# old\n" + public_pem() + "# new\n" + public_pem_of(next))}};
  EXPECT_EQ(verdict(*mint_token(keys.tls.key, {{"ann"}, "game"})), "ann");
  EXPECT_EQ(verdict(*mint_token(next.tls.key, {{"bob"}, "game"})), "bob");

  const std::string private_pem = *detail::read_key(next.tls.key);
  for (const std::string& second : {private_pem, public_pem_of(next).substr(0, 80)})
    EXPECT_THAT(problem_with(public_pem() + second), HasSubstr("PEM block 2 is not a P-256, Ed25519 or RSA"));
  const KeySource two{keys.file("two.pem", *detail::read_key(keys.tls.key) + "\n" + private_pem)};
  EXPECT_THAT(mint_token(two, {{"ann"}, "game"}).error().message, HasSubstr("several private keys"));
}

TEST_F(Tokens, NoRandomSecretIsTakenForAPublicKey) {
  for (const std::uint32_t seed : seeds(500)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    std::string bytes(static_cast<std::size_t>(32 + dice.below(100)), '\0');
    for (char& byte : bytes) byte = static_cast<char>(dice.below(256));
    ASSERT_EQ(problem_with(to_base64url(bytes)), "");
    ASSERT_EQ(problem_with(fmt::format("{:sn}", spdlog::to_hex(bytes))), "");
  }
}

TEST_F(Tokens, AReloadTakesNewKeysAndKeepsTheOldIfTheyAreUnfit) {
  Log log;
  Rig rig(game::schema(), {.tokens = policy, .logger = log.logger()});
  const std::string old_token = keys.token("ann");
  const Client& ann = rig.join({.token = old_token});
  std::ignore = keys.file("secret", "short");
  EXPECT_THAT(rig.server().reload_keys().error().message, HasSubstr("under 32 bytes"));
  EXPECT_THAT(log.text(), HasSubstr("did not reload the token keys"));
  std::ignore = keys.file("secret", Keys::secret_text);
  EXPECT_NO_THROW(rig.join({.token = keys.token("bob")}));

  std::ignore = keys.file("secret", std::string(32, 'n'));
  ASSERT_TRUE(rig.server().reload_keys());
  EXPECT_NO_THROW(rig.join({.token = keys.token("cat")}));
  EXPECT_MISUSE(rig.join({.token = old_token}), "not signed with a key");
  EXPECT_EQ(ann.state(), ClientState::Connected);
}

TEST_F(Tokens, TheAudienceMustBeOursOrListUs) {
  EXPECT_EQ(verdict(sign(R"({"sub":"ann","aud":["shop","game"],"exp":2000})")), "ann");
  for (const std::string audience :
       {R"("aud":"shop",)", R"("aud":["shop"],)", R"("aud":7,)", R"("aud":"gamer",)", ""}) {
    EXPECT_EQ(verdict(sign("{" + audience + R"("sub":"ann","exp":2000})")), "the token is for another audience");
  }
}

TEST_F(Tokens, AnOptionalClaimThatIsNullCountsAsAbsent) {
  EXPECT_EQ(verdict(sign(R"({"sub":"ann","aud":"game","exp":2000,"attributes":null,"nbf":null})")),
            verdict(sign(R"({"sub":"ann","aud":"game","exp":2000})")));
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game","exp":2000,"attributes":null})")),
              ::testing::Not(HasSubstr("the token")));
}

TEST_F(Tokens, ClaimsThatAreMissingOrOfTheWrongKindAreRefused) {
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game"})")), HasSubstr("no expiry"));
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game","exp":"2000"})")), HasSubstr("no expiry"));
  EXPECT_THAT(verdict(sign(R"({"sub":7,"aud":"game","exp":2000})")), HasSubstr("subject"));
  EXPECT_THAT(verdict(sign(R"({"sub":"","aud":"game","exp":2000})")), HasSubstr("subject"));
  EXPECT_THAT(verdict(sign(R"({"sub":"ann","aud":"game","exp":2000,"attributes":"worker"})")), HasSubstr("attributes"));
  EXPECT_THAT(verdict(sign("[]")), HasSubstr("does not understand"));
  EXPECT_THAT(verdict(sign(good_claims, R"({"alg":"none"})")), HasSubstr("does not understand"));
  EXPECT_THAT(verdict(sign(good_claims, R"({"alg":"HS256","crit":["x"]})")), HasSubstr("does not understand"));
}

TEST_F(Tokens, UnsignedAndForgedOnesAreRefused) {
  const std::string token = sign(good_claims);
  EXPECT_EQ(verdict(to_base64url(R"({"alg":"none"})") + "." + to_base64url(good_claims) + "."),
            "the token is not signed");
  for (std::size_t place = 0; place < token.size(); ++place) {
    std::string forged = token;
    forged[place] = forged[place] == 'A' ? 'B' : 'A';
    EXPECT_THAT(verdict(forged), HasSubstr("the token is not"));
    EXPECT_THAT(verdict(token.substr(0, place)), HasSubstr("token"));
  }
  EXPECT_EQ(verdict("\xff.\xff.\xff"), "the token is not a JSON Web Token");
  policy.keys = {{keys.file("other", std::string(32, 'x'))}};
  EXPECT_THAT(verdict(token), HasSubstr("not signed with a key"));
}

TEST_F(Tokens, ES256WorksBesideASecretAndItsPublicKeyIsNoSecret) {
  policy.keys.push_back({keys.file("public.pem", public_pem())});
  EXPECT_EQ(verdict(*mint_token(keys.tls.key, {{"ann"}, "game"})), "ann");
  EXPECT_EQ(verdict(sign(good_claims)), "ann");
  EXPECT_THAT(verdict(*mint_token(Keys().tls.key, {{"ann"}, "game"})), HasSubstr("not signed with a key"));

  const std::string text = to_base64url(R"({"alg":"HS256"})") + "." + to_base64url(good_claims);
  const std::string pem = *detail::read_key(policy.keys.back());
  std::array<unsigned char, 32> mac{};
  HMAC(EVP_sha256(), pem.data(), static_cast<int>(pem.size()), reinterpret_cast<const unsigned char*>(text.data()),
       text.size(), mac.data(), nullptr);
  EXPECT_THAT(verdict(text + "." + to_base64url(std::string(mac.begin(), mac.end()))),
              HasSubstr("not signed with a key"));
}

TEST_F(Tokens, AKeyFileMayBeSavedInAnyUsualWayOrBeAVariable) {
  const std::string token = sign(good_claims);
  policy.keys = {{keys.file("saved", "\xEF\xBB\xBF" + std::string(Keys::secret_text) + "\r\n\r\n")}};
  EXPECT_EQ(verdict(token), "ann");
  test::set_environment_variable("MAYFLY_TEST_SECRET", std::string(Keys::secret_text));
  policy.keys = {{.variable = "MAYFLY_TEST_SECRET"}};
  EXPECT_EQ(verdict(token), "ann");
}

TEST_F(Tokens, AnUnfitKeyIsRefusedWithoutBeingQuoted) {
  EXPECT_EQ(problem_with(std::string(32, 'q')), "");
  EXPECT_THAT(problem_with(std::string(31, 'q')),
              ::testing::AllOf(HasSubstr("under 32 bytes"), ::testing::Not(HasSubstr("qqqq"))));
  EXPECT_THAT(problem_with(*detail::read_key(keys.tls.key)), HasSubstr("(2048 bits or more) public key"));
  EXPECT_THAT(problem_with(R"({"kty":"EC","crv":"P-256","x":"...","y":"..."})"), HasSubstr("must be PEM"));
  EXPECT_THAT(problem_with(std::string(40, 'q') + "\nq"), HasSubstr("several lines"));
  EXPECT_THAT(problem_with(std::string(40, '\0')), HasSubstr("UTF-16"));
  EXPECT_THAT(problem_with("\n"), HasSubstr("is empty"));
}

TEST_F(Tokens, AKeyInPlaceOfItsNameIsNotRepeated) {
  for (const std::string& secret : {std::string(Keys::secret_text), "/" + std::string(Keys::secret_text),
                                    keys.token("ann"), *detail::read_key(keys.tls.key)}) {
    for (const KeySource& slip : {KeySource{.file = secret}, KeySource{.variable = secret}}) {
      EXPECT_THAT(detail::read_key(slip).error().message, HasSubstr("whose name is not shown"));
    }
  }
  EXPECT_THAT(detail::read_key({keys.secret.file + "-with-a-long-name"}).error().message,
              HasSubstr("long-name: No such file"));
}

TEST_F(Tokens, OneIsNotSentInTheClearByBeingSetLater) {
  Rig rig(game::schema(), {.url = "tcp://10.0.0.1:1", .allow_insecure = true, .logger = Log::silent()});
  EXPECT_THAT(rig.join().set_token(keys.token("ann")).error().message, HasSubstr("is not encrypted"));
}

TEST_F(Tokens, AServerLetsInTheBearerAndSendsNothingToAnyoneElse) {
  Log log;
  Rig rig(game::schema(), {.tokens = policy, .logger = log.logger()});
  rig.server().world().spawn(Health{});
  const std::string token = *mint_token(keys.secret, {{"ann", {"red"}}, "game"});
  Client& ann = rig.join({.token = token});
  EXPECT_EQ(ann.world().get<Connection>(ann.world().connection()).identity, (Identity{"ann", {"red", "identity:ann"}}));

  const std::string expired = *mint_token(keys.secret, {{"bob"}, "game", -1h});
  const std::string unsigned_one = token.substr(0, token.rfind('.') + 1);
  for (const std::string& bad :
       {std::string(), expired, token + "A", unsigned_one, *mint_token(keys.secret, {{"bob"}, "shop"})}) {
    RawClient stranger(rig);
    stranger.extras.set_token(bad);
    stranger.join("x");
    EXPECT_THAT(stranger.kinds_heard, IsEmpty());
    EXPECT_EQ(stranger.end().value().reason, DisconnectReason::Refused);
  }
  EXPECT_THAT(log.text(), HasSubstr("did not get in: the token has expired"));
  EXPECT_THAT(log.text(), ::testing::Not(::testing::AnyOf(HasSubstr("eyJ"), HasSubstr(Keys::secret_text))));
}

TEST_F(Tokens, AnAuthenticatorHasTheLastWordOnABearer) {
  const auto doorman = [](const JoinRequest& request) -> Result<Identity> {
    if (request.identity.value().name == "bob") return Error{ErrorCode::PermissionDenied, "you are banned"};
    return *request.identity;
  };
  Rig rig(game::schema(), {.tokens = policy, .authenticate = doorman, .logger = Log::silent()});
  EXPECT_MISUSE(rig.join({.token = keys.token("bob")}), "you are banned");
  Client& client = rig.add_client();
  rig.tick(3);
  ASSERT_TRUE(client.set_token(keys.token("ann")));
  ASSERT_TRUE(client.connect());
  EXPECT_TRUE(rig.run_until([&] { return client.synchronized(); }));
}

TEST_F(Tokens, BeyondLoopbackAServerNeedsThemAndTlsUnlessItIsToldOtherwise) {
  const auto start = [](const std::string& url, ServerOptions options) {
    options.url = url;
    options.logger = Log::silent();
    const Rig rig(game::schema(), options);
  };
  for (const char* url : {"tcp://0.0.0.0:1", "tcp://[::]:1", "tcp://example.com:1", "tcp://localhost.example.com:1"}) {
    EXPECT_MISUSE(start(url, {}), "needs tls:// and tokens");
  }
  EXPECT_MISUSE(start("tcp://10.0.0.1:1", {.tokens = policy}), "needs tls://;");
  EXPECT_MISUSE(start("tls://10.0.0.1:1", {.tls = keys.tls}), "needs tokens;");
  EXPECT_MISUSE(start("tcp://127.0.0.1:1", {.tls = keys.tls}), "is not tls://");
  EXPECT_MISUSE(start("tcp://127.0.0.1:1", {.tokens = {.keys = policy.keys}}), "need an audience");
  EXPECT_MISUSE(start("tcp://127.0.0.1:1", {.tokens = {.audience = "game"}}), "no key");
  EXPECT_NO_THROW(start("tls://10.0.0.1:1", {.tls = keys.tls, .tokens = policy}));
  EXPECT_NO_THROW(start("tcp://10.0.0.1:1", {.allow_insecure = true}));
  EXPECT_NO_THROW(start("tcp://[::1]:1", {}));
}

TEST_F(Tokens, AClientKeepsItsOwnOffAnOpenWire) {
  Rig rig(game::schema(),
          {.url = "tcp://10.0.0.1:1", .tokens = policy, .allow_insecure = true, .logger = Log::silent()});
  EXPECT_MISUSE(rig.join({.token = keys.token("ann")}), "is not encrypted");
  EXPECT_NO_THROW(rig.join({.token = keys.token("ann"), .allow_insecure = true}));
  EXPECT_MISUSE(rig.join({.token = std::string(16 * 1024, 'x'), .allow_insecure = true}), "not a JSON Web Token");
  EXPECT_MISUSE(rig.join({.token = std::string(16 * 1024 + 1, 'x'), .allow_insecure = true}), "at most 16 KiB");
}

}  // namespace
}  // namespace mayfly
