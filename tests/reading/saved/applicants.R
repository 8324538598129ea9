# Writes the two files beside it: Rscript applicants.R
applicants <- data.frame(
  race = factor(c("White", "Black", NA)),
  city = c("San Jos\u00e9", NA, "Reno"),
  age = c(41L, NA, 29L),
  score = c(0.5, NA, 0.25),
  hired = c(TRUE, NA, FALSE),
  applied = as.Date(c("2025-02-28", NA, "1969-12-31")),
  called = as.POSIXct(c("2025-02-28 23:30", NA, "2025-07-01 08:00"), tz = "America/Chicago"),
  run = as.difftime(c(14, NA, 9.5), units = "mins")
)
applicants$sex <- structure(c(1, 9, 2), labels = c(Male = 1, Female = 2), na_values = 9,
                            class = c("haven_labelled_spss", "haven_labelled", "double"))
save(applicants, file = "applicants.rda", compress = "xz")
class(applicants) <- c("tbl_df", "tbl", "data.frame")
saveRDS(applicants, "applicants.rds")
