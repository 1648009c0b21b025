// The cache's files. runtime_test.cpp has the programs that go through it.
#include "tests/kernels/support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/disk_cache.h"
#include "kernels/runtime/hash.h"
}

#include <atomic>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

class CacheFiles : public testing::Test {
protected:
  static constexpr int files_that_fill = OCL_CACHE_BYTES / OCL_CACHE_LARGEST_FILE;
  static constexpr uid_t stranger = 12345;

  static std::string binary_of(uint64_t key) {
    return "binary " + std::to_string(key);
  }

  void store(uint64_t key, const std::string &binary) const {
    ocl_disk_cache_store(folder.c_str(), key,
                         reinterpret_cast<const unsigned char *>(binary.data()), binary.size());
  }

  void store(uint64_t key) const {
    store(key, binary_of(key));
  }

  bool hits(uint64_t key) const {
    size_t bytes = 0;
    unsigned char *binary = ocl_disk_cache_load(folder.c_str(), key, &bytes);
    if (!binary) return false;
    EXPECT_EQ(std::string(binary, binary + bytes), binary_of(key));
    free(binary);
    return true;
  }

  static std::string name_of(uint64_t key, const std::string &ending = ".petsc-opencl") {
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016llx", static_cast<unsigned long long>(key));
    return digits + ending;
  }

  fs::path path_of(uint64_t key) const {
    return folder / name_of(key);
  }

  static void set_age(const fs::path &file, int hours) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }

  // It is sparse, so it takes no room.
  fs::path plant(const std::string &name, size_t bytes, int hours) const {
    fs::path file = scratch.write(name, "");
    fs::resize_file(file, bytes);
    set_age(file, hours);
    return file;
  }

  // Key 101 is the latest of them.
  void fill(int count, size_t bytes) const {
    for (int i = 1; i <= count; i++) plant(name_of(100 + i), bytes, 1 + i);
  }

  long file_count() const {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  const ScratchDirectory scratch;
  const fs::path folder = scratch.path();
};

TEST_F(CacheFiles, MissWhenCutShortChangedOrLengthenedAnywhere) {
  store(1);
  const std::string whole = read_file(path_of(1));
  for (size_t i = 0; i < whole.size(); i++) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string &damaged : {whole.substr(0, i), changed, whole + whole[i]}) {
      scratch.write(name_of(1), damaged);
      EXPECT_FALSE(hits(1)) << i;
    }
  }
  scratch.write(name_of(1), whole);
  EXPECT_TRUE(hits(1));
}

TEST_F(CacheFiles, MissOnAnotherKeysFileALinkOrAPipeAndAreMended) {
  store(1);
  fs::copy_file(path_of(1), path_of(2));
  fs::rename(path_of(1), folder / "target");
  fs::create_symlink(folder / "target", path_of(1));
  ASSERT_EQ(mkfifo(path_of(3).c_str(), S_IRWXU), 0);
  for (const uint64_t key : {1, 2, 3}) {
    EXPECT_FALSE(hits(key)) << key;
    store(key);
    EXPECT_TRUE(hits(key)) << key;
  }
  EXPECT_FALSE(fs::is_symlink(path_of(1)));
}

TEST_F(CacheFiles, MissWhenAnotherUserCanWriteThem) {
  for (const fs::perms writer : {fs::perms::group_write, fs::perms::others_write}) {
    store(1);
    EXPECT_TRUE(hits(1));
    fs::permissions(path_of(1), writer, fs::perm_options::add);
    EXPECT_FALSE(hits(1));
  }
  store(1);
  const bool is_given_away = chown(path_of(1).c_str(), stranger, -1) == 0; // only root can
  EXPECT_EQ(hits(1), !is_given_away);
}

TEST_F(CacheFiles, KeepToAFolderOfTheirOwnWhereOthersCanWrite) {
  const fs::path own = folder / ("petsc-opencl-" + std::to_string(geteuid()));
  store(1);
  fs::permissions(folder, fs::perms::all);
  EXPECT_FALSE(hits(1));
  store(2);
  EXPECT_TRUE(hits(2));
  EXPECT_EQ(fs::status(own).permissions() & fs::perms::all, fs::perms::owner_all);

  fs::permissions(own, fs::perms::all);
  EXPECT_FALSE(hits(2));
  fs::permissions(own, fs::perms::owner_all);
  fs::rename(own, folder / "target");
  fs::create_directory_symlink(folder / "target", own);
  EXPECT_FALSE(hits(2));
}

TEST_F(CacheFiles, NeitherStoreNorLoadAHugeOne) {
  const std::string huge(OCL_CACHE_LARGEST_FILE, 'x');
  const uint64_t sum = ocl_hash(1, huge.data(), huge.size());
  store(1, huge);
  EXPECT_EQ(file_count(), 0);
  scratch.write(name_of(1), std::string(reinterpret_cast<const char *>(&sum), sizeof sum) + huge);
  fs::permissions(path_of(1), fs::perms::owner_all);
  EXPECT_FALSE(hits(1));
  store(2);
  EXPECT_FALSE(fs::exists(path_of(1)));
}

TEST_F(CacheFiles, BeyondTheBoundGoInTheOrderOfTheirLastUse) {
  store(1);
  store(2);
  set_age(path_of(1), 999);
  set_age(path_of(2), 998);
  fill(files_that_fill, OCL_CACHE_LARGEST_FILE);
  EXPECT_TRUE(hits(1));
  store(3);
  EXPECT_TRUE(hits(1));
  EXPECT_FALSE(hits(2));
  EXPECT_TRUE(hits(3));
  EXPECT_FALSE(fs::exists(path_of(100 + files_that_fill)));
  EXPECT_EQ(file_count(), files_that_fill + 1);
}

TEST_F(CacheFiles, AreBoundedInNumber) {
  fill(OCL_CACHE_FILES, 1);
  store(1);
  EXPECT_TRUE(hits(1));
  EXPECT_EQ(file_count(), OCL_CACHE_FILES);
}

TEST_F(CacheFiles, LoseOnlyTheDraftsThatNobodyIsWriting) {
  const fs::path left = plant(name_of(1, ".petsc-opencl-draft"), 9, 2);
  const fs::path fresh = plant(name_of(2, ".petsc-opencl-draft"), 9, 0);
  store(3);
  EXPECT_FALSE(fs::exists(left));
  EXPECT_TRUE(fs::exists(fresh));
}

TEST_F(CacheFiles, LeaveAllOtherFilesAlone) {
  const std::string names[] = {"results.dat",
                               name_of(1, ".bin"),
                               name_of(1, ""),
                               "0" + name_of(1),
                               name_of(1) + "~",
                               name_of(1).substr(1),
                               "notes.petsc-opencl-draft"};
  for (const std::string &name : names) plant(name, OCL_CACHE_BYTES, 999);
  fs::create_symlink(folder / names[0], path_of(2));
  fill(files_that_fill, OCL_CACHE_LARGEST_FILE);
  store(3);
  EXPECT_FALSE(fs::exists(path_of(100 + files_that_fill))) << "nothing was evicted";
  for (const std::string &name : names) EXPECT_TRUE(fs::exists(folder / name)) << name;
  EXPECT_TRUE(fs::is_symlink(path_of(2)));
}

// The cache has no state but its folder, so a thread is as good as a rank.
TEST_F(CacheFiles, ServeManyWritersThatEvictAtOnce) {
  constexpr int writers = 8, keys = 20, excess = 30;
  std::atomic<int> hit_count = 0;
  std::vector<std::thread> threads(writers);
  fill(files_that_fill + excess, OCL_CACHE_LARGEST_FILE);
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      for (uint64_t key = 0; key < keys; key++) {
        store(key);
        hit_count += hits(key);
      }
    });
  for (std::thread &thread : threads) thread.join();
  EXPECT_EQ(hit_count, writers * keys);
  EXPECT_EQ(file_count(), keys + files_that_fill - 1);
}

} // namespace
