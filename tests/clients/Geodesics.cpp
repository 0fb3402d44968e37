// CGAL's heat method with our solver: distances on a flat mesh are those along straight lines.
#define CGAL_EIGEN3_ENABLED
#include <CGAL/Eigen_solver_traits.h>
#include <CGAL/Heat_method_3/Surface_mesh_geodesic_distances_3.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/Surface_mesh.h>
#include <CGAL/boost/graph/generators.h>
#include <cufactor/SupernodalLLT.h>

#include <cstdio>

using Point = CGAL::Simple_cartesian<double>::Point_3;
using Mesh = CGAL::Surface_mesh<Point>;
using Solver = CGAL::Eigen_solver_traits<cufactor::SupernodalLLT<Eigen::SparseMatrix<double>>>;
using HeatMethod =
    CGAL::Heat_method_3::Surface_mesh_geodesic_distances_3<Mesh, CGAL::Heat_method_3::Direct,
                                                           Mesh::Property_map<Mesh::Vertex_index, Point>, Solver>;

int main() try {
  constexpr int kSide = 61;
  Mesh mesh;
  CGAL::make_grid(kSide - 1, kSide - 1, mesh, true);
  const Mesh::Vertex_index source(kSide * kSide / 2);
  const auto distances = mesh.add_property_map<Mesh::Vertex_index, double>().first;
  HeatMethod method(mesh);
  method.add_source(source);
  method.estimate_geodesic_distances(distances);

  Eigen::ArrayXd errors(mesh.number_of_vertices());
  for (const Mesh::Vertex_index vertex : mesh.vertices()) {
    errors[vertex] = distances[vertex] - std::sqrt((mesh.point(vertex) - mesh.point(source)).squared_length());
  }
  const double worst = errors.abs().maxCoeff<Eigen::PropagateNaN>();
  std::printf("largest error, in edges: %.3f\n", worst);
  return worst < 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
