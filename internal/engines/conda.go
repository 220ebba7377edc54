package engines

import (
	"context"
	"errors"
	"path/filepath"
)

// Conda installs a conda-forge package, at the program's version.
type Conda struct {
	Package string
	// With are more packages, of the same version.
	With []string
	// NoDeps leaves out dependencies that Sextant provides in another way.
	NoDeps bool
}

func (Conda) client(j *job) string {
	return j.client([]string{"micromamba", "mamba", "conda"}, []string{
		"$MAMBA_EXE", "$CONDA_EXE", "~/.local/bin/micromamba", "~/miniforge3/condabin/conda*", "~/miniconda3/condabin/conda*",
	})
}

func (c Conda) route(_ context.Context, j *job) (route, error) {
	if c.client(j) == "" {
		return 0, errors.New("there is no conda-forge client (micromamba, mamba or conda)")
	}
	return viaUsersClient, nil
}

func (c Conda) follow(ctx context.Context, j *job) (string, error) {
	client := c.client(j)
	j.begin(ctx, "from conda-forge with "+filepath.Base(client))
	prefix := filepath.Join(j.folder, "conda")
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if c.NoDeps {
		args = append(args, "--no-deps")
	}
	for _, name := range c.With {
		args = append(args, name+"=="+j.program.Version)
	}
	// The variable keeps our folder out of the user's list of environments.
	// Only conda has it: mamba lists the folder regardless.
	return prefix, j.run(ctx, client, append(args, c.Package+"=="+j.program.Version), "CONDA_REGISTER_ENVS=false")
}
