// The plugin's options, on the command line of a program that loads the library.
#include "tests/programs/run.h"

namespace {

std::string program_with(const std::string &options) {
  return std::string("poisson -da_grid_x 3 -da_grid_y 3 -da_grid_z 3") + load_plugin + " " +
         options;
}

TEST(Options, RefuseABadValueAndListTheValidOnes) {
  const char *const kernels = "auto, scalar, vector, balanced, grid, block or mesh";
  const char *const counts = "a whole number from 0 to ", *const device_words =
                                                              "gpu, cpu, an index";
  const struct {
    std::string name, value, valid;
  } cases[] = {{"-opencl_view", "maybe", "true, false"},
               {"-opencl_spmv", "", kernels},
               {"-opencl_fusion", "on", "off, auto or always"},
               {"-opencl_shape", "tpu", "auto, gpu or cpu"},
               {"-opencl_min_size", "-1", counts},
               {"-opencl_min_size", "1e5", counts},
               {"-opencl_min_size", "18446744073709551617", counts},
               {"-opencl_device", "", device_words},
               {"-opencl_device", std::string(256, 'x'), "at most 255 bytes"},
               {"-opencl_cache_dir", "", "none, or a folder"}};
  for (const auto &[name, value, valid] : cases) {
    const Finished done = run(program_with(std::string(name).append(" ").append(value)));
    const std::string error =
        lines_with(done.err, name + (value.empty() ? " needs a value" : " does not take"));
    EXPECT_NE(done.status, 0) << name << " " << value;
    EXPECT_TRUE(has(error, value.substr(0, 20) + (value.empty() ? name : ""))) << done.err;
    EXPECT_TRUE(has(error, valid));
  }
}

TEST(Options, WarnOnceOfAnUnknownNameAndTakeEveryFormOfAValidValue) {
  const Finished done =
      run(on_ranks(2) + program_with("-opencl_veiw -opencl_view YES -opencl_check "
                                     "0 -opencl_spmv Grid -opencl_min_size 0 "
                                     "-opencl_portable -my_opencl_option"));
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_TRUE(has(done.out, "petsc-opencl report"));
  EXPECT_EQ(count_of(done.err, "the plugin ignores"), 1U) << done.err;
  const std::string warning = lines_with(done.err, "ignores -opencl_veiw");
  for (const char *name : {"-opencl_device, ", "-opencl_view, ", "-opencl_synchronize\n"})
    EXPECT_TRUE(has(warning, name));
}

TEST(Options, ThatDecideMessagesMustBeTheSameOnEveryRank) {
  const auto launch = [](const std::string &second_only) {
    return run(on_ranks(1) + program_with(": -n 1 ") + program_with(second_only));
  };
  for (const std::string option : {"-opencl_takeover", "-opencl_min_size 7", "-opencl_view"}) {
    const Finished done = launch(option);
    EXPECT_NE(done.status, 0) << option;
    EXPECT_TRUE(has(done.err, option.substr(0, option.find(' ')) + " differs between ranks"));
  }
  const Finished done = launch("-opencl_fusion off -opencl_min_size 10000 -opencl_view false");
  EXPECT_EQ(done.status, 0) << done.err;
}

} // namespace
