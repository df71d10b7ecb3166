% Makes the known.mat of each generated example. Run it with Octave, in this folder.
addpath matlab_image matlab_signal matlab_matrix
rand('seed', 1);
randn('seed', 1);

frame = uint8(255 * rand(37, 50));
[clean, sharp] = despeckle(frame, struct('threshold', uint8(40), 'amount', single(1.5)));
save -v7 matlab_image/known.mat frame clean sharp

rx = single(complex(randn(201, 3), randn(201, 3)));
taps = single(rand(15, 1) / 5);
[power, excess] = detect_echoes(rx, taps, 0.21, 1, 4);
save -v7 matlab_signal/known.mat rx taps power excess

points = randn(5, 90);
centres = randn(5, 7);
[moved, nearest, spread] = kmeans_step(points, centres);
save -v7 matlab_matrix/known.mat points centres moved nearest spread
