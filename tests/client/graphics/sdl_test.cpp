#include <SDL.h>
#include <gmock/gmock.h>

#include "mayfly/graphics.h"
#include "mayfly/sdl.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

using ::testing::HasSubstr;

/// Draws one frame, and reads its screenshot back.
class Window : public ::testing::Test {
 protected:
  void draw(Graphics graphics) {
    Scene scene;
    scene.add_system<GraphicsSystem>(scene, *window, GraphicsOptions{rgb(0x000040)});
    scene.add_system<Saver>(*window);
    graphics.on_screen = true;
    scene.world().create_local(Transform{}, graphics);
    scene.step();
    shot.reset(SDL_LoadBMP("shot.bmp"));
    ASSERT_TRUE(shot);
  }

  [[nodiscard]] std::uint32_t pixel(int x, int y) const {
    const auto* bytes = static_cast<const std::uint8_t*>(shot->pixels) + y * shot->pitch + 3 * x;
    return bytes[2] << 16U | bytes[1] << 8U | bytes[0];
  }

  [[nodiscard]] int inked(int left, int right) const {
    int count = 0;
    for (int x = left; x < right; ++x) {
      for (int y = 0; y < shot->h; ++y) count += pixel(x, y) != 0x000040;
    }
    return count;
  }

  test::ScratchFolder folder;
  std::unique_ptr<SdlWindow> window = SdlWindow::open({.width = 200, .height = 100, .font = FONT}).value();
  std::unique_ptr<SDL_Surface, void (*)(SDL_Surface*)> shot{nullptr, SDL_FreeSurface};

 private:
  struct Saver : System {
    explicit Saver(SdlWindow& owner) : System({SystemType::Draw, priority::lowest}), window(owner) {}
    void update(World&, const Frame&) override { EXPECT_TRUE(window.save_screenshot("shot.bmp")); }
    SdlWindow& window;
  };
};

TEST_F(Window, DrawsShapes) {
  draw({{{Circle{20}, rgb(0xFF0000), {30, 50}},
         {Rect{{40, 40}}, rgb(0x00FF00), {100, 50}, 4},
         {Rect{{20, 20}}, rgb(0xFF0040, 0.5F), {170, 50}}}});
  EXPECT_EQ(pixel(30, 50), 0xFF0000);
  EXPECT_NEAR(inked(0, 60), M_PI * 400, 60);
  EXPECT_EQ(pixel(80, 50), 0x00FF00);
  EXPECT_EQ(pixel(100, 50), 0x000040);
  EXPECT_NEAR(pixel(170, 50) >> 16U, 128, 2);
}

TEST_F(Window, DrawsSpritesFromPixelsAndFromFiles) {
  const Texture made = window->make_texture(2, 1, std::array{0xFFFF0000U, 0x0000FF00U}).value();
  draw({{{.form = Sprite{made, {200, 100}}, .offset = {100, 50}}}});
  EXPECT_EQ(pixel(50, 50), 0xFF0000);
  EXPECT_EQ(pixel(150, 50), 0x000040);
  const Texture loaded = window->load_texture("shot.bmp").value();
  draw({{{.form = Sprite{loaded, {-200, 100}}, .offset = {100, 50}},
         {Sprite{Texture{99}, {500, 500}}},
         {Sprite{{}, {500, 500}}}}});
  EXPECT_EQ(pixel(50, 50), 0x000040);
  EXPECT_EQ(pixel(150, 50), 0xFF0000);
}

TEST_F(Window, DrawsAnyText) {
  draw({{{.form = Text{"Žluťoučký", 14, 1}, .offset = {100, 50}}}});
  EXPECT_GT(inked(0, 100), 100);
  EXPECT_EQ(inked(102, 200), 0);
  draw({{{Text{""}},
         {Text{"\xFF\n%s"}},
         {Text{std::string(100'000, 'W'), 1e6}},
         {.form = Text{"a", 14, 0}, .offset = {150, 50}}}});
  EXPECT_GT(inked(150, 200), 10);
}

TEST_F(Window, SaysWhatIsWrong) {
  EXPECT_THAT(SdlWindow::open({.font = "absent.ttf"}).error().message, HasSubstr("cannot read the font absent.ttf"));
  EXPECT_THAT(SdlWindow::open({.width = 0}).error().message, HasSubstr("from 1 to 16384"));
  EXPECT_THAT(window->load_texture(folder.write("notes.png", "text")).error().message,
              HasSubstr("cannot read the image notes.png"));
  EXPECT_THAT(window->make_texture(2, 2, std::array{0U}).error().message, HasSubstr("as many pixels"));
  EXPECT_THAT(window->save_screenshot("absent/shot.bmp").error().message, HasSubstr("cannot write absent/shot.bmp"));
}

}  // namespace
}  // namespace mayfly
