#pragma once

#define CUFACTOR_EXPORT __attribute__((visibility("default")))
