function [centres, nearest, spread] = kmeans_step(points, centres) %#codegen
% One step of Lloyd's algorithm. Points and centres are columns. A centre with no points stays.
distances = squares(centres)' + squares(points) - 2 * (centres' * points);
[least, nearest] = min(distances, [], 1);
spread = mean(least);

members = double((1:size(centres, 2))' == nearest);
counts = sum(members, 2)';
means = (points * members') ./ max(counts, 1);
centres = means + (counts == 0) .* centres;
end

function lengths = squares(columns)
lengths = sum(columns.^2, 1);
end
